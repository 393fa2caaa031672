-- CreateTable
CREATE TABLE "Thread" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "createdBy" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "pin" TEXT NOT NULL,
    "model" TEXT,
    "localOnly" BOOLEAN NOT NULL,
    "agents" JSONB NOT NULL,
    "turns" INTEGER NOT NULL,
    "lastRunId" TEXT NOT NULL,
    "activeRunId" TEXT,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Run" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "threadId" TEXT NOT NULL,
    "turn" INTEGER NOT NULL,
    "requestId" TEXT,
    "message" TEXT NOT NULL,
    "context" TEXT,
    "plan" JSONB NOT NULL,
    "status" TEXT NOT NULL,
    "stopRequested" BOOLEAN NOT NULL DEFAULT false,
    "holder" TEXT,
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "createdAt" DATETIME NOT NULL,
    CONSTRAINT "Run_threadId_fkey" FOREIGN KEY ("threadId") REFERENCES "Thread" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Step" (
    "runId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "phase" TEXT NOT NULL,
    "backend" TEXT,
    "model" TEXT,
    "nickname" TEXT,
    "status" TEXT NOT NULL,
    "content" TEXT NOT NULL,
    "reasoning" TEXT,
    "finishReason" TEXT,
    "error" TEXT,
    "nextStep" TEXT,
    "promptTokens" INTEGER,
    "completionTokens" INTEGER,
    "durationMs" INTEGER,
    "createdAt" DATETIME NOT NULL,

    PRIMARY KEY ("runId", "position"),
    CONSTRAINT "Step_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Thread_updatedAt_id_idx" ON "Thread"("updatedAt", "id");

-- CreateIndex
CREATE INDEX "Thread_createdBy_updatedAt_id_idx" ON "Thread"("createdBy", "updatedAt", "id");

-- CreateIndex
CREATE INDEX "Thread_activeRunId_idx" ON "Thread"("activeRunId");

-- CreateIndex
CREATE UNIQUE INDEX "Run_threadId_turn_key" ON "Run"("threadId", "turn");
