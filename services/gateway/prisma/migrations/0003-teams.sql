-- CreateTable
CREATE TABLE "Allowance" (
    "runId" TEXT NOT NULL PRIMARY KEY,
    "command" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "WatchedPlan" (
    "path" TEXT NOT NULL PRIMARY KEY,
    "digest" TEXT NOT NULL,
    "runId" TEXT NOT NULL
);
