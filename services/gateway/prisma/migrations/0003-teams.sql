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

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Approval" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "status" TEXT NOT NULL,
    "action" JSONB NOT NULL,
    "summary" TEXT NOT NULL,
    "files" JSONB NOT NULL,
    "warning" TEXT,
    "caller" JSONB NOT NULL,
    "requester" TEXT NOT NULL,
    "requesterName" TEXT NOT NULL,
    "threadId" TEXT,
    "runId" TEXT,
    "localOnly" BOOLEAN NOT NULL DEFAULT false,
    "root" TEXT,
    "createdAt" DATETIME NOT NULL,
    "decidedAt" DATETIME,
    "comment" TEXT,
    "leftOut" JSONB NOT NULL,
    "standing" BOOLEAN NOT NULL DEFAULT false,
    "outcome" TEXT,
    "replacedBy" TEXT,
    "owed" TEXT
);
INSERT INTO "new_Approval" ("action", "caller", "comment", "createdAt", "decidedAt", "files", "id", "leftOut", "outcome", "owed", "replacedBy", "requester", "requesterName", "root", "runId", "standing", "status", "summary", "threadId", "warning") SELECT "action", "caller", "comment", "createdAt", "decidedAt", "files", "id", "leftOut", "outcome", "owed", "replacedBy", "requester", "requesterName", "root", "runId", "standing", "status", "summary", "threadId", "warning" FROM "Approval";
DROP TABLE "Approval";
ALTER TABLE "new_Approval" RENAME TO "Approval";
CREATE INDEX "Approval_status_createdAt_idx" ON "Approval"("status", "createdAt");
CREATE INDEX "Approval_createdAt_idx" ON "Approval"("createdAt");
CREATE INDEX "Approval_threadId_idx" ON "Approval"("threadId");
CREATE INDEX "Approval_runId_idx" ON "Approval"("runId");
CREATE INDEX "Approval_owed_idx" ON "Approval"("owed");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
