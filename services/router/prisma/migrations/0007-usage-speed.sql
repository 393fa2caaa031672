-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Usage" (
    "day" TEXT NOT NULL,
    "backend" TEXT NOT NULL,
    "caller" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "promptTokens" BIGINT NOT NULL,
    "completionTokens" BIGINT NOT NULL,
    "timedTokens" BIGINT NOT NULL DEFAULT 0,
    "timedMs" BIGINT NOT NULL DEFAULT 0,

    PRIMARY KEY ("day", "backend", "caller")
);
INSERT INTO "new_Usage" ("backend", "caller", "calls", "completionTokens", "day", "promptTokens") SELECT "backend", "caller", "calls", "completionTokens", "day", "promptTokens" FROM "Usage";
DROP TABLE "Usage";
ALTER TABLE "new_Usage" RENAME TO "Usage";
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
