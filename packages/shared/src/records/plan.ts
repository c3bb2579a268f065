import * as t from 'io-ts'
import { described, list, nullable, struct, withDefault } from '../codec/combinators.js'
import { Text } from '../codec/scalars.js'

const points = (description: string): t.Type<readonly string[]> =>
  described(withDefault(list(t.string), []), description)

export const planFields = {
  summary: described(Text, 'What will be done and how, in a few sentences.'),
  requirements: points('What the result must do.'),
  acceptanceCriteria: points('Checks that show the work is finished.'),
  steps: points('The work, in order.'),
}

export const Plan = struct({ ...planFields, assignedAgent: nullable(t.string) })
export type Plan = t.TypeOf<typeof Plan>
