-- AlterTable
ALTER TABLE "Run" ADD COLUMN "afterTurn" INTEGER;

-- AlterTable
ALTER TABLE "Step" ADD COLUMN "contextTokens" INTEGER;
ALTER TABLE "Step" ADD COLUMN "contextUsed" INTEGER;

-- CreateTable
CREATE TABLE "Attachment" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "data" BLOB NOT NULL,
    CONSTRAINT "Attachment_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Thread" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "createdBy" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "pin" TEXT NOT NULL,
    "model" TEXT,
    "localOnly" BOOLEAN NOT NULL,
    "keptLocal" BOOLEAN NOT NULL DEFAULT false,
    "isChat" BOOLEAN NOT NULL DEFAULT true,
    "readPrivate" BOOLEAN NOT NULL DEFAULT false,
    "workspaceDir" TEXT,
    "agents" JSONB NOT NULL,
    "turns" INTEGER NOT NULL,
    "lastRunId" TEXT NOT NULL,
    "activeRunId" TEXT,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL
);
INSERT INTO "new_Thread" ("activeRunId", "agents", "createdAt", "createdBy", "id", "isChat", "lastRunId", "localOnly", "model", "pin", "readPrivate", "title", "turns", "updatedAt", "workspaceDir") SELECT "activeRunId", "agents", "createdAt", "createdBy", "id", "isChat", "lastRunId", "localOnly", "model", "pin", "readPrivate", "title", "turns", "updatedAt", "workspaceDir" FROM "Thread";
DROP TABLE "Thread";
ALTER TABLE "new_Thread" RENAME TO "Thread";
CREATE INDEX "Thread_updatedAt_id_idx" ON "Thread"("updatedAt", "id");
CREATE INDEX "Thread_createdBy_updatedAt_id_idx" ON "Thread"("createdBy", "updatedAt", "id");
CREATE INDEX "Thread_activeRunId_idx" ON "Thread"("activeRunId");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "Attachment_runId_idx" ON "Attachment"("runId");
