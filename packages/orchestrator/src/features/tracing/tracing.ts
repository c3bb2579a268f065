// Sends spans over OTLP. It is loaded only when the standard variables ask for traces.
import { createHash } from 'node:crypto'
import { spansOf, type Span } from '@baton/domain'
import type { Environment } from '@baton/process'
import { ROOT_CONTEXT, SpanStatusCode, trace, TraceFlags } from '@opentelemetry/api'
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources'
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base'
import type { Tasks } from '../../ports/tasks.js'

const hashOf = (text: string, chars: number): string =>
  createHash('sha256').update(text).digest('hex').slice(0, chars)

/** Gives the function that sends the remaining spans and stops. */
export const startTracing = async (
  tasks: Tasks,
  env: Environment,
  version: string,
  report: (error: unknown) => void,
): Promise<() => Promise<void>> => {
  const protocol =
    env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf'
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    report(
      `No traces are sent: the OTLP protocol must be http/protobuf or http/json, not ${protocol}.`,
    )
    return async () => undefined
  }
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'))
  const withContent = /^(true|span_only|span_and_event)$/i.test(
    env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? '',
  )
  let next = { traceId: '', spanId: '' }
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'baton', 'service.version': version }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  })
  const tracer = provider.getTracer('baton', version)

  const send = (taskId: string, span: Span): void => {
    const idsOf = (key: string): typeof next => ({
      traceId: hashOf(taskId, 32),
      spanId: hashOf(`${taskId} ${key}`, 16),
    })
    const all = {
      'gen_ai.conversation.id': taskId,
      ...span.attributes,
      ...(withContent && span.content),
      'error.type': span.failed ? 'failed' : null,
    }
    const attributes = Object.fromEntries(
      Object.entries(all).flatMap(([name, value]) => (value === null ? [] : [[name, value]])),
    )
    const parentIds = span.parent && { ...idsOf(span.parent), traceFlags: TraceFlags.SAMPLED }
    const parent = parentIds ? trace.setSpanContext(ROOT_CONTEXT, parentIds) : ROOT_CONTEXT
    const startTime = new Date(span.start)
    next = idsOf(span.key)
    const open = tracer.startSpan(span.name, { attributes, startTime }, parent)
    if (span.failed) open.setStatus({ code: SpanStatusCode.ERROR })
    open.end(new Date(span.end))
  }

  const unwatch = tasks.watch(({ state, entries, byOtherServer }) => {
    if (!byOtherServer) for (const span of spansOf(state, entries)) send(state.id, span)
  })
  return async () => {
    unwatch()
    await provider
      .shutdown()
      .catch((error: unknown) => report(`The last traces were not sent: ${String(error)}`))
  }
}
