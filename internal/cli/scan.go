package cli

type scanCmd struct{ auditFlags }
