-- CreateTable
CREATE TABLE "Event" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "runId" TEXT NOT NULL,
    "at" DATETIME NOT NULL,
    "type" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    CONSTRAINT "Event_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Passage" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "runId" TEXT NOT NULL,
    "embedder" TEXT,
    "vector" BLOB,
    "text" TEXT NOT NULL,
    CONSTRAINT "Passage_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Run" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "threadId" TEXT NOT NULL,
    "turn" INTEGER NOT NULL,
    "kind" TEXT NOT NULL DEFAULT 'chat',
    "fingerprint" TEXT,
    "searchable" BOOLEAN NOT NULL DEFAULT false,
    "requestId" TEXT,
    "traceParent" TEXT,
    "message" TEXT NOT NULL,
    "context" TEXT,
    "deviceOutput" TEXT,
    "plan" JSONB NOT NULL,
    "status" TEXT NOT NULL,
    "stopRequested" BOOLEAN NOT NULL DEFAULT false,
    "holder" TEXT,
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "resumes" INTEGER NOT NULL DEFAULT 0,
    "createdAt" DATETIME NOT NULL,
    CONSTRAINT "Run_threadId_fkey" FOREIGN KEY ("threadId") REFERENCES "Thread" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "new_Run" ("attempt", "context", "createdAt", "deviceOutput", "holder", "id", "message", "plan", "requestId", "resumes", "status", "stopRequested", "threadId", "turn") SELECT "attempt", "context", "createdAt", "deviceOutput", "holder", "id", "message", "plan", "requestId", "resumes", "status", "stopRequested", "threadId", "turn" FROM "Run";
DROP TABLE "Run";
ALTER TABLE "new_Run" RENAME TO "Run";
CREATE INDEX "Run_kind_createdAt_idx" ON "Run"("kind", "createdAt");
CREATE INDEX "Run_status_createdAt_idx" ON "Run"("status", "createdAt");
CREATE INDEX "Run_fingerprint_idx" ON "Run"("fingerprint");
CREATE INDEX "Run_searchable_idx" ON "Run"("searchable");
CREATE UNIQUE INDEX "Run_threadId_turn_key" ON "Run"("threadId", "turn");
CREATE TABLE "new_Step" (
    "runId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "phase" TEXT NOT NULL,
    "seat" INTEGER,
    "round" INTEGER,
    "task" TEXT,
    "job" TEXT,
    "role" TEXT,
    "result" TEXT,
    "lapsed" BOOLEAN NOT NULL DEFAULT false,
    "turns" INTEGER,
    "backend" TEXT,
    "model" TEXT,
    "nickname" TEXT,
    "status" TEXT NOT NULL,
    "content" TEXT NOT NULL,
    "reasoning" TEXT,
    "finishReason" TEXT,
    "error" TEXT,
    "nextStep" TEXT,
    "note" TEXT,
    "promptTokens" INTEGER,
    "completionTokens" INTEGER,
    "durationMs" INTEGER,
    "firstTokenMs" INTEGER,
    "omittedTurns" INTEGER,
    "deviceOutputCut" BOOLEAN,
    "activity" TEXT,
    "approvalId" TEXT,
    "request" TEXT,
    "lineage" INTEGER,
    "resume" TEXT,
    "agentId" TEXT,
    "createdAt" DATETIME NOT NULL,

    PRIMARY KEY ("runId", "position"),
    CONSTRAINT "Step_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "new_Step" ("activity", "agentId", "approvalId", "backend", "completionTokens", "content", "createdAt", "deviceOutputCut", "durationMs", "error", "finishReason", "firstTokenMs", "lineage", "model", "nextStep", "nickname", "note", "omittedTurns", "phase", "position", "promptTokens", "reasoning", "request", "resume", "round", "runId", "seat", "status") SELECT "activity", "agentId", "approvalId", "backend", "completionTokens", "content", "createdAt", "deviceOutputCut", "durationMs", "error", "finishReason", "firstTokenMs", "lineage", "model", "nextStep", "nickname", "note", "omittedTurns", "phase", "position", "promptTokens", "reasoning", "request", "resume", "round", "runId", "seat", "status" FROM "Step";
DROP TABLE "Step";
ALTER TABLE "new_Step" RENAME TO "Step";
CREATE TABLE "new_Thread" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "createdBy" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "pin" TEXT NOT NULL,
    "model" TEXT,
    "localOnly" BOOLEAN NOT NULL,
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
INSERT INTO "new_Thread" ("activeRunId", "agents", "createdAt", "createdBy", "id", "lastRunId", "localOnly", "model", "pin", "title", "turns", "updatedAt", "workspaceDir") SELECT "activeRunId", "agents", "createdAt", "createdBy", "id", "lastRunId", "localOnly", "model", "pin", "title", "turns", "updatedAt", "workspaceDir" FROM "Thread";
DROP TABLE "Thread";
ALTER TABLE "new_Thread" RENAME TO "Thread";
CREATE INDEX "Thread_updatedAt_id_idx" ON "Thread"("updatedAt", "id");
CREATE INDEX "Thread_createdBy_updatedAt_id_idx" ON "Thread"("createdBy", "updatedAt", "id");
CREATE INDEX "Thread_activeRunId_idx" ON "Thread"("activeRunId");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "Event_runId_id_idx" ON "Event"("runId", "id");

-- CreateIndex
CREATE INDEX "Passage_runId_idx" ON "Passage"("runId");

-- With secure-delete, the words of a deleted thread leave the index at once.
CREATE VIRTUAL TABLE "PassageWords" USING fts5("text", content='Passage', content_rowid='id', tokenize='porter unicode61 remove_diacritics 2');
INSERT INTO "PassageWords" ("PassageWords", "rank") VALUES ('secure-delete', 1);
CREATE TRIGGER "Passage_added" AFTER INSERT ON "Passage" BEGIN INSERT INTO "PassageWords" ("rowid", "text") VALUES (new."id", new."text"); END;
CREATE TRIGGER "Passage_removed" AFTER DELETE ON "Passage" BEGIN INSERT INTO "PassageWords" ("PassageWords", "rowid", "text") VALUES ('delete', old."id", old."text"); END;

-- It was not recorded before, so any thread that has had a folder may have.
UPDATE "Thread" SET "readPrivate" = true WHERE "id" IN (SELECT "threadId" FROM "Run" WHERE "plan" ->> 'folder' IS NOT NULL);
