-- How an undo is to be made; NULL for the defaults, and for any other proposal.
ALTER TABLE countersign.proposal ADD COLUMN undo_options json;

ALTER TYPE countersign_state.job ADD ATTRIBUTE triggers_off boolean;

-- A transaction that puts its id here twice can never commit.
CREATE UNLOGGED TABLE countersign_state.doomed (
  xact xid8 NOT NULL CONSTRAINT never_commits UNIQUE DEFERRABLE INITIALLY DEFERRED);
