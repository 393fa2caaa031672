-- AlterTable
ALTER TABLE "Step" ADD COLUMN "omittedTurns" INTEGER;
