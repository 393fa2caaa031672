import { setImmediate } from 'node:timers/promises';
import { MessagePattern } from '@nestjs/microservices';
import {
  type BusReply,
  type BusRequest,
  type Caller,
  type Input,
  type Output,
  parseInput,
  type Procedure,
  subjectOf,
  type Taken,
} from '@orchestrator/proto';
import { from, type Observable, startWith } from 'rxjs';
import { reportProblem, withRequestId } from '../logging.ts';
import type { ServiceContext } from '../service.ts';
import { answeringSpan } from '../tracing/bus-spans.ts';
import { within } from '../tracing/spans.ts';
import { replicaId } from './credentials.ts';

type Handler<P extends Procedure> = (input: Input<P>, caller: Caller) => Output<P> | Promise<Output<P>>;

/** A service that asks for itself gets no more than a stranger would. */
export const nobody: Caller = { role: 'guest', address: '' };

export interface BusController {
  readonly context: ServiceContext;
}

/**
 * Binds a controller method to a procedure. The compiler checks the method against the declaration;
 * at run time the input is validated, the request id and trace restored, and an error sent back as a problem.
 */
export function Handles<P extends Procedure>(procedure: P) {
  return <H extends Handler<P>>(target: BusController, key: string, descriptor: TypedPropertyDescriptor<H>): void => {
    const handler = descriptor.value as H;

    function answer(this: BusController, request: BusRequest): Promise<BusReply> {
      const { log } = this.context;
      // Health checks and other housekeeping would drown the log.
      const level = request.caller ? 'info' : 'debug';
      return withRequestId(request.requestId, async () => {
        try {
          const output = await within(answeringSpan(procedure, request), async () =>
            handler.call(this, parseInput(procedure, request.input), request.caller ?? nobody),
          );
          log[level]({ procedure: procedure.name }, 'answered');
          return { output };
        } catch (error) {
          const problem = reportProblem(log, error);
          log[level]({ procedure: procedure.name, code: problem.code }, 'refused');
          return { problem };
        }
      });
    }

    function respond(this: BusController, request: BusRequest): Promise<BusReply> | Observable<Taken | BusReply> {
      if (!request.watched) return answer.call(this, request);
      // The word leaves first, in case the work blocks this process or ends it.
      return from(setImmediate().then(() => answer.call(this, request))).pipe(startWith({ byReplica: replicaId }));
    }

    (descriptor as PropertyDescriptor).value = respond;
    MessagePattern(subjectOf(procedure, procedure.perReplica && replicaId))(target, key, descriptor);
  };
}
