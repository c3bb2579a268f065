// An event-stream program with three scripted agents. No model is involved.
// Try it by hand: node help-desk.mjs --prompt="My order is late" --turn-number 1
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'

const flags = ['prompt', 'workflow-id', 'trace-id', 'turn-number', 'conversation-context']
const { values } = parseArgs({
  options: Object.fromEntries(flags.map((flag) => [flag, { type: 'string' }])),
})
const earlier = JSON.parse(values['conversation-context'] ?? '{"turns":[]}').turns

const emit = (event_type, fields) => console.log(JSON.stringify({ event_type, ...fields }))

const speak = async (node_id, response, stop = 'node_stop') => {
  for (const data of response.split(/(?<= )/)) {
    emit('node_stream', { node_id, data })
    await sleep(40)
  }
  emit(stop, { node_id, status: 'completed', response })
}

const nodes = [
  { id: 'desk', name: 'Front desk' },
  { id: 'orders', name: 'Orders' },
  { id: 'shipping', name: 'Shipping' },
]
const edges = ['orders', 'shipping'].map((to) => ({ from: 'desk', to }))
emit('graph_structure', { graph: { nodes, edges } })
emit('node_start', { node_id: 'desk', from_agent: null, handoff_prompt: values.prompt })

const order = /\d+/.exec(values.prompt)?.[0]

if (order === undefined) {
  // Exiting without workflow_complete leaves the conversation waiting for the user.
  await speak(
    'desk',
    earlier.length > 0
      ? 'I still need the **order number**.'
      : 'I can look into that. What is the **order number**?',
  )
} else {
  const handoff_prompt = `Find out what has become of order ${order}.`
  emit('parallel_node_start', {
    node_ids: ['orders', 'shipping'],
    from_agent: 'desk',
    handoff_prompt,
  })
  await Promise.all([
    speak('orders', `Order ${order} is paid for and packed.`, 'parallel_node_stop'),
    speak('shipping', 'The parcel left this morning.', 'parallel_node_stop'),
  ])
  await speak('desk', `Order ${order} is on its way: it left this morning.`)
  emit('workflow_complete')
}
