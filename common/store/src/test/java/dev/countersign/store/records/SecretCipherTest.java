package dev.countersign.store.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.Secret;
import org.junit.jupiter.api.Test;

class SecretCipherTest {
  private final SecretCipher cipher = new SecretCipher(Secret.random());
  private final Secret key = Secret.random();
  private final String stored = cipher.encrypt("k_1", key);

  @Test
  void aKeyComesBackOnlyUnderItsSecretAndItsKeyId() {
    assertThat(stored).doesNotContain(key.reveal()).isNotEqualTo(cipher.encrypt("k_1", key));
    assertThat(cipher.decrypt("k_1", stored)).contains(key);
    assertThat(cipher.decrypt("k_2", stored)).isEmpty();
    assertThat(new SecretCipher(Secret.random()).decrypt("k_1", stored)).isEmpty();
  }

  @Test
  void aKeyInTheClearOrCutShortSignsNothing() {
    assertThat(cipher.decrypt("k_1", key.reveal())).isEmpty();
    for (int length = 0; length < stored.length() - 2; length++) {
      assertThat(cipher.decrypt("k_1", stored.substring(0, length))).isEmpty();
    }
  }
}
