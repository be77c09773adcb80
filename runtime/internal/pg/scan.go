package pg

// ScanSchema holds the store of the source "scan". It is never taken for PQS.
const ScanSchema = "cindex_scan"
