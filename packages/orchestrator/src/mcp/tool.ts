import { decode, toJsonSchema, type JsonSchema } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type * as t from 'io-ts'
import { findSlip } from '../http/slips.js'

/** A Left is a tool error, which tells the agent how to correct its call. */
export type ToolReply = E.Either<string, string>

export interface Tool {
  readonly name: string
  readonly description: string
  readonly inputSchema: JsonSchema
  readonly readOnly: boolean
  /** False hides the tool from this caller. Calling it anyway gives an error that says why. */
  readonly listed: boolean
  readonly call: (input: unknown) => Promise<ToolReply>
}

interface ToolSpec<A, O> extends Pick<Tool, 'name' | 'description'> {
  readonly input: t.Type<A, O>
  readonly readOnly?: boolean
  readonly listed?: boolean
  readonly run: (input: A) => Promise<ToolReply>
}

export const defineTool = <A, O>(spec: ToolSpec<A, O>): Tool => ({
  name: spec.name,
  description: spec.description,
  inputSchema: toJsonSchema(spec.input),
  readOnly: spec.readOnly ?? false,
  listed: spec.listed ?? true,
  call: async (input) => {
    const slip = findSlip({ call: [spec.input, input] })
    if (slip) return E.left(`Wrong arguments: ${slip} Call ${spec.name} again.`)
    const decoded = decode(spec.input, input ?? {}, 'the arguments')
    return E.isLeft(decoded)
      ? E.left(`Wrong arguments: ${decoded.left}. Correct them and call ${spec.name} again.`)
      : spec.run(decoded.right)
  },
})

export type Stop = () => Promise<void>

/** Serves tools over standard input and output, until the result is called. */
export const serveTools = async (tools: readonly Tool[], version: string): Promise<Stop> =>
  (await import('./tool-server.js')).answerOverStdio(tools, version)
