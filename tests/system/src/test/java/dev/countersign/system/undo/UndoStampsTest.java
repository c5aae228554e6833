package dev.countersign.system.undo;

import static dev.countersign.system.undo.Workshop.undo;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.system.Rig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A cell that a trigger keeps does not stand in an undo's way. */
class UndoStampsTest {
  private static Workshop shop;
  private static Rig rig;

  @BeforeAll
  static void start() {
    shop = new Workshop();
    rig = shop.rig;
  }

  @AfterAll
  static void stop() {
    shop.close();
  }

  @Test
  void anInsertCanBeUndoneAfterALaterUpdateOfItsRowHasBeen() {
    JsonNode insert = shop.commit("INSERT INTO owner (id, name) VALUES (300, 'New')");
    shop.finish(undo(shop.bot, shop.commit("UPDATE owner SET visits = 1 WHERE id = 300")));
    shop.finish(undo(shop.bot, insert));
    assertThat(rig.query("SELECT count(*) FROM owner WHERE id = 300")).isEqualTo("0");
  }

  @Test
  void noUsualStampKeepsAnInsertFromBeingUndone() {
    JsonNode insert = shop.commit("INSERT INTO leaflet (id, title, version) VALUES (9, 'New', 1)");
    shop.finish(undo(shop.bot, shop.commit("UPDATE leaflet SET title = 'Other' WHERE id = 9")));
    shop.finish(undo(shop.bot, insert));
    assertThat(rig.query("SELECT count(*) FROM leaflet WHERE id = 9")).isEqualTo("0");
  }

  @Test
  void noUsualStampIsComparedOrPutBackAfterALaterEdit() {
    JsonNode done =
        shop.commit("UPDATE leaflet SET title = 'Wrong', by_module = now() WHERE id = 1");
    rig.execute("UPDATE leaflet SET body = 'Later' WHERE id = 1");
    shop.finish(undo(shop.bot, done));
    assertThat(
            rig.query(
                "SELECT title, body, version, yielding = selected, terms FROM leaflet WHERE id = 1"))
        .isEqualTo("Title|Later|4|t|'later':2 'titl':1");
  }

  @Test
  void aValueThatAStampsTriggerLetStandIsPutBack() {
    rig.execute("UPDATE leaflet SET yielding = '2020-01-01Z' WHERE id = 2");
    shop.finish(
        undo(shop.bot, shop.commit("UPDATE leaflet SET yielding = '2021-01-01Z' WHERE id = 2")));
    assertThat(rig.query("SELECT yielding = '2020-01-01Z' FROM leaflet WHERE id = 2"))
        .isEqualTo("t");
  }
}
