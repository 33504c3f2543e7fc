-- These repeat the invoices for SQL. A correction holds differences, so sums over a period are right.
CREATE TABLE gpuaas_invoice (
  number text PRIMARY KEY,
  file text NOT NULL REFERENCES gpuaas_book_file ON DELETE CASCADE,
  statement_id text NOT NULL,
  corrects text,
  level text NOT NULL,
  payer text NOT NULL,
  period_start timestamptz NOT NULL,
  period_end timestamptz NOT NULL,
  issued date NOT NULL,
  currency text NOT NULL,
  subtotal numeric NOT NULL,
  tax numeric NOT NULL,
  total numeric NOT NULL,
  prepaid_used numeric NOT NULL,
  due numeric NOT NULL,
  refund numeric NOT NULL
);

CREATE TABLE gpuaas_invoice_line (
  number text NOT NULL REFERENCES gpuaas_invoice ON DELETE CASCADE,
  line integer NOT NULL,
  kind text NOT NULL,
  description text NOT NULL,
  quantity numeric NOT NULL,
  unit text NOT NULL,
  unit_price numeric NOT NULL,
  amount numeric NOT NULL,
  PRIMARY KEY (number, line)
);
