-- Version 1 could name a person by any of three claims. A session under such a name would let its
-- holder count as a second person, so those who came through a provider sign in again.
DELETE FROM countersign_state.session WHERE key_id IS NULL;
