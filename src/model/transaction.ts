// What a transaction is for, and how it stands.

export type TransactionKind =
  | "plan"
  | "refresh"
  | "apply"
  | "destroy"
  | "import"
  | "edit"
  | "rollback"
  | "revert";

export type TransactionStatus = "planned" | "running" | "applied" | "rejected" | "failed" | "interrupted";
