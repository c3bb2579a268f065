// How a feature declares its facts. Facts are stored: add types and optional fields, change none.
import { tagged, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'

/** A value that is null or false is left out. */
export type HistoryValues = Readonly<Record<string, string | number | boolean | null>>

export type HistoryLine = readonly [eventType: string, data: HistoryValues]

/** What the code that handles every kind of fact needs to know about one kind. */
export interface Traits<Fields> {
  /** Its line in the task's history. Without this it has none. */
  readonly history?: (fact: Fields) => HistoryLine | null
  /** The handoff and the phase that it changes, which the event stream then sends. */
  readonly handoff?: (fact: Fields) => number
  readonly phase?: (fact: Fields) => number | null
  /** True when it changes nothing that the API shows, apart from the history. */
  readonly internal?: boolean
  /** The commits that it names, which an export or another server must be able to get. */
  readonly snapshot?: (fact: Fields) => string | null
  readonly base?: (fact: Fields) => string | null
  readonly commit?: (fact: Fields) => string
}

type FieldsOf<P extends t.Props> = Readonly<t.TypeOf<t.TypeC<P>>>

/** A fact with a field named `snapshot` or `base` does not compile without that trait. */
export type TraitsFor<P extends t.Props> = Traits<FieldsOf<P>> &
  Required<Pick<Traits<FieldsOf<P>>, keyof P & ('snapshot' | 'base')>>

export interface FactDefinition<P extends t.Props> {
  readonly fields: P
  readonly traits: Traits<FieldsOf<P>>
}

export const defineFact = <P extends t.Props>(
  fields: P,
  traits: NoInfer<TraitsFor<P>>,
): FactDefinition<P> => ({ fields, traits })

type FactTable = Readonly<Record<string, { readonly fields: t.Props; readonly traits: object }>>

/** The union of the facts in a table, each tagged with its key. */
export type FactsOf<Table extends FactTable> = {
  [Type in keyof Table]: { readonly type: Type } & FieldsOf<Table[Type]['fields']>
}[keyof Table]

export type OfType<Union, Type> = Extract<Union, { readonly type: Type }>

const Tag = t.type({ type: t.string })

export const factDecoder = <Table extends FactTable>(
  table: Table,
): t.Decoder<unknown, FactsOf<Table>> => {
  const codecs = new Map<string, t.Mixed>(
    Object.entries(table).map(([type, { fields }]) => [type, tagged(type, fields)]),
  )
  const codecFor = (value: unknown): t.Mixed | undefined =>
    Tag.is(value) ? codecs.get(value.type) : undefined
  return new t.Type<FactsOf<Table>>(
    'a known fact',
    (value): value is FactsOf<Table> => codecFor(value)?.is(value) ?? false,
    (value, context) => codecFor(value)?.validate(value, context) ?? t.failure(value, context),
    t.identity,
  )
}

/** A boolean field that older facts lack. */
export const flag = withDefault(t.boolean, false)
