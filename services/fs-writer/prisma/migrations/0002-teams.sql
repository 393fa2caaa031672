-- CreateTable
CREATE TABLE "Revision" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "changeSetId" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "before" TEXT,
    "after" TEXT,
    CONSTRAINT "Revision_changeSetId_fkey" FOREIGN KEY ("changeSetId") REFERENCES "ChangeSet" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Revision_before_idx" ON "Revision"("before");

-- CreateIndex
CREATE INDEX "Revision_after_idx" ON "Revision"("after");

-- CreateIndex
CREATE UNIQUE INDEX "Revision_changeSetId_author_path_key" ON "Revision"("changeSetId", "author", "path");
