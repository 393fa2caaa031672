import { createInbox, type Msg, type NatsConnection } from '@nats-io/transport-node';

/** One subscription for all the streams that a service reads, each under a subject of its own. */
export class StreamInbox {
  private readonly readers = new Map<string, (frame: Msg) => void>();
  private readonly prefix: string;
  private opened = 0;

  constructor(connection: NatsConnection, inbox: string) {
    this.prefix = createInbox(inbox);
    connection.subscribe(`${this.prefix}.*`, {
      callback: (error, message) => {
        if (error) return;
        const reader = this.readers.get(message.subject);
        if (reader) reader(message);
        // A heartbeat is answered only to say that its reader has left.
        else message.respond();
      },
    });
  }

  open(reader: (frame: Msg) => void): string {
    const subject = `${this.prefix}.${String(this.opened++)}`;
    this.readers.set(subject, reader);
    return subject;
  }

  close(subject: string): void {
    this.readers.delete(subject);
  }
}
