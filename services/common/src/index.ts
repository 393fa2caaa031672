export * from './bus/bus.ts';
export * from './bus/handles.ts';
export * from './bus/read-stream.ts';
export * from './bus/serve-stream.ts';
export * from './bus/settings-feed.ts';
export * from './bus/work-queue.ts';
export * from './disk.ts';
export * from './logging.ts';
export * from './service.ts';
export * from './tracing/collector.ts';
export * from './tracing/lifecycle.ts';
export {
  type Attributes,
  currentTraceParent,
  isTracing,
  type Span,
  startSpan,
  startSpanIn,
  traced,
  withTraceParent,
} from './tracing/spans.ts';
