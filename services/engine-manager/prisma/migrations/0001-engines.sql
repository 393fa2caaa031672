-- CreateTable
CREATE TABLE "Instance" (
    "backend" TEXT NOT NULL PRIMARY KEY,
    "state" JSONB NOT NULL
);

-- CreateTable
CREATE TABLE "Correction" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "mib" INTEGER NOT NULL
);
