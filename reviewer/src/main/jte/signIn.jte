@import dev.countersign.reviewer.page.Markup
@import dev.countersign.reviewer.signin.Sessions
@import dev.countersign.reviewer.page.SignInResource
@import java.nio.charset.StandardCharsets
@import java.net.URLEncoder
@param SignInResource.SignInPage page
@template.layout(frame = page.frame(), title = "Sign in", content = @`
  <section class="card narrow">
    <h1>Sign in to review</h1>
    @template.parts.refusal(problem = page.problem())
    <form class="stack" method="post" action="${page.frame().base()}/sign-in">
      <input type="hidden" name="next" value="${page.next()}">
      @if(page.holder() != null)
        <input type="hidden" name="code" value="${page.code()}">
        <p>This link works once, and signs you in for ${Sessions.LIFETIME.toHours()} hours.</p>
        <button id="sign-in" class="primary" autofocus>Sign in as ${Markup.text(page.holder())}</button>
      @else
        @if(page.provider() != null)
          <a id="provider" class="button primary" href="${page.frame().base()}/sign-in/provider?next=${URLEncoder.encode(page.next(), StandardCharsets.UTF_8)}">Continue with ${page.provider()}</a>
        @endif
        <label>Reviewer's token <input type="password" name="token" autocomplete="current-password" required></label>
        <button id="sign-in">Sign in with the token</button>
        <p class="quiet">An operator makes a token and a one-time link with <code>countersign token create --reviewer NAME</code>.</p>
      @endif
    </form>
  </section>
`)
