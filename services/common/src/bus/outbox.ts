/**
 * Gathers what is published in one turn of the event loop, so that it leaves in one write. Each write wakes the bus,
 * which under load costs more than the messages do.
 */
export class Outbox {
  private jobs: (() => void)[] = [];

  constructor(
    private readonly isClosed: () => boolean,
    private readonly onError: (error: unknown) => void,
  ) {}

  add(publish: () => void): void {
    if (this.jobs.push(publish) === 1) setImmediate(() => this.flush());
  }

  flush(): void {
    const { jobs } = this;
    this.jobs = [];
    for (const publish of this.isClosed() ? [] : jobs) {
      try {
        publish();
      } catch (error) {
        this.onError(error);
      }
    }
  }
}
