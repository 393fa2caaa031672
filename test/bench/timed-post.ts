import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';

const agent = new Agent({ keepAlive: true });

/** One thin client for every contender, so that the figures are the servers' and not an SDK's. */
export async function send(url: string, body: object | undefined, headers: Record<string, string> = {}) {
  const outgoing = request(url, {
    agent,
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
  });
  const [response] = (await once(outgoing.end(body && JSON.stringify(body)), 'response')) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`${url} answered ${String(response.statusCode)}`);
  return response.setEncoding('utf8');
}

/** Reads a stream until it has held `last`, and says when `first` arrived. */
export function readUntil(
  stream: IncomingMessage,
  first: string,
  last: string,
): Promise<{ firstAt: number; text: string }> {
  return new Promise((resolve, reject) => {
    let text = '';
    let firstAt: number | undefined;
    const fail = () => reject(new Error(`The reply lacks ${first} or ${last}: ${text.slice(-500)}`));
    const onData = (piece: string) => {
      const now = performance.now();
      if (firstAt === undefined && (text.slice(-first.length) + piece).includes(first)) firstAt = now;
      const whole = firstAt !== undefined && (text.slice(-last.length) + piece).includes(last);
      text += piece;
      if (!whole) return;
      stream.off('data', onData).off('end', fail);
      resolve({ firstAt: firstAt!, text });
    };
    stream.on('data', onData).once('end', fail);
  });
}
