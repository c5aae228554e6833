@import dev.countersign.reviewer.page.AssetResource
@import gg.jte.Content
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.Markup
@param Frame frame
@param String title
@param String tab = ""
@param Content content
<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="color-scheme" content="light dark">
  <meta name="robots" content="noindex">
  <title>${title} · Countersign</title>
  <link rel="icon" href="${frame.base()}${AssetResource.path("icon.svg")}">
  <link rel="stylesheet" href="${frame.base()}${AssetResource.path("page.css")}">
  <script defer src="${frame.base()}${AssetResource.path("page.js")}"></script>
</head>
<body data-base="${frame.base()}">
<a class="skip" href="#main">Skip to the content</a>
<header class="bar">
  <a class="brand" href="${frame.base()}/"><img src="${frame.base()}${AssetResource.path("icon.svg")}" alt="" width="22" height="22"><span>Countersign</span></a>
  @if(frame.reviewer() != null)
    <nav aria-label="Pages">
      <a href="${frame.base()}/" data-key="q" aria-current="${tab.equals("queue") ? "page" : "false"}">Queue</a>
      <a href="${frame.base()}/history" data-key="h" aria-current="${tab.equals("history") ? "page" : "false"}">History</a>
      <a href="${frame.base()}/agents" data-key="a" aria-current="${tab.equals("agents") ? "page" : "false"}">Agents</a>
      <a href="${frame.base()}/blame" aria-current="${tab.equals("blame") ? "page" : "false"}">Blame</a>
    </nav>
    <form class="account" method="post" action="${frame.base()}/sign-out">
      <input type="hidden" name="csrf" value="${frame.csrf()}">
      <span class="who">${Markup.text(frame.reviewer().name())}</span>
      <button class="plain">Sign out</button>
    </form>
  @endif
</header>
<div class="notices">
  <p id="offline" class="banner danger" role="alert" hidden></p>
  <div id="freeze" role="status">@template.parts.freeze(frame = frame)</div>
</div>
<main id="main">
${content}
</main>
</body>
</html>
