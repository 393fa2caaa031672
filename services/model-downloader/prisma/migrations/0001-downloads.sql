-- CreateTable
CREATE TABLE "Job" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "action" JSONB NOT NULL,
    "target" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "heldUntil" DATETIME,
    "staged" BOOLEAN NOT NULL DEFAULT false,
    "elsewhere" BOOLEAN NOT NULL,
    "hfRepo" TEXT,
    "offered" JSONB,
    "bytes" REAL NOT NULL DEFAULT 0,
    "totalBytes" REAL NOT NULL,
    "bytesPerSecond" REAL,
    "message" TEXT,
    "error" TEXT,
    "nextStep" TEXT,
    "startedAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" DATETIME NOT NULL
);

-- CreateIndex
CREATE INDEX "Job_status_idx" ON "Job"("status");
