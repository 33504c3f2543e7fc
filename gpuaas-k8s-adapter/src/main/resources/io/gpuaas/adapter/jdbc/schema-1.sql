-- The files are the record. They are bytes, so that a copy back to a folder is exact.
CREATE TABLE gpuaas_ledger_file (
  name text PRIMARY KEY,
  content bytea NOT NULL
);
-- Ledgers are compressed already.
ALTER TABLE gpuaas_ledger_file ALTER content SET STORAGE EXTERNAL;

CREATE TABLE gpuaas_book_file (
  name text PRIMARY KEY,
  content bytea NOT NULL
);

-- The other tables repeat the statements for SQL. A correction holds differences, so sums over a period are right.
CREATE TABLE gpuaas_statement (
  id text PRIMARY KEY,
  file text NOT NULL UNIQUE REFERENCES gpuaas_book_file ON DELETE CASCADE,
  number integer NOT NULL,
  period_start timestamptz NOT NULL,
  period_end timestamptz NOT NULL,
  zone text NOT NULL,
  currency text NOT NULL,
  total numeric NOT NULL,
  reason text,
  sha256 text NOT NULL
);

CREATE TABLE gpuaas_statement_line (
  statement_id text NOT NULL REFERENCES gpuaas_statement ON DELETE CASCADE,
  line integer NOT NULL,
  bearer text NOT NULL,
  payer text,
  key jsonb NOT NULL,
  gpu_hours numeric NOT NULL,
  cost numeric NOT NULL,
  PRIMARY KEY (statement_id, line)
);

CREATE TABLE gpuaas_statement_entry (
  statement_id text NOT NULL,
  line integer NOT NULL,
  entry integer NOT NULL,
  kind text NOT NULL,
  description text NOT NULL,
  model text,
  profile text,
  hours numeric,
  per_hour numeric,
  amount numeric NOT NULL,
  PRIMARY KEY (statement_id, line, entry),
  FOREIGN KEY (statement_id, line) REFERENCES gpuaas_statement_line ON DELETE CASCADE
);
