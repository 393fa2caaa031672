-- CreateTable
CREATE TABLE "Guest" (
    "address" TEXT NOT NULL PRIMARY KEY,
    "admittedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Session" (
    "digest" TEXT NOT NULL PRIMARY KEY,
    "subject" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL
);
