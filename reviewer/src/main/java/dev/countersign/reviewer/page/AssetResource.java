package dev.countersign.reviewer.page;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;

/** The style sheet, script and icon. The page loads nothing from anywhere else. */
@Path("/assets")
public final class AssetResource {
  private record Asset(String type, String text) {}

  private static final Map<String, Asset> ASSETS =
      Map.of(
          "page.css",
              new Asset(
                  "text/css",
                  read("base.css") + read("lists.css") + read("proposal.css") + read("diff.css")),
          "page.js", new Asset("text/javascript", read("page.js")),
          "icon.svg", new Asset("image/svg+xml", read("icon.svg")));

  /** The name changes with the content, so a browser may keep an asset for good. */
  public static String path(String name) {
    return "/assets/"
        + name
        + "?v="
        + Integer.toHexString(Objects.requireNonNull(ASSETS.get(name), name).text().hashCode());
  }

  @GET
  @Path("{name}")
  public Response get(@PathParam("name") String name) {
    Asset asset = ASSETS.get(name);
    if (asset == null) {
      throw new jakarta.ws.rs.NotFoundException();
    }
    return Response.ok(asset.text(), asset.type() + "; charset=utf-8")
        .header("X-Content-Type-Options", "nosniff")
        .header("Cache-Control", "max-age=31536000, immutable")
        .build();
  }

  private static String read(String name) {
    try (InputStream in =
        Objects.requireNonNull(AssetResource.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
