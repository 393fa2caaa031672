/** One orange pixel. */
export const tinyPng = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4GmAGAAO5AXyED0hbAAAAAElFTkSuQmCC',
  'base64',
);
