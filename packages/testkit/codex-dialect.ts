// Codex uses parts of the Responses API that the mock lacks: tools in namespaces, tools that take
// plain text, tools that are listed among the messages, and messages between agents.

/** By the name that a script calls them, such as `mcp__baton__handoff`. */
const toolsOf = ({ tools = [], input }) =>
  new Map(
    [...tools, ...input.flatMap((item) => item.tools ?? [])]
      .flatMap((it) => it.tools?.map((tool) => ({ ...tool, namespace: it.name })) ?? it)
      .map((tool) => {
        const isPlain = [undefined, 'functions'].includes(tool.namespace)
        return [isPlain ? tool.name : `${tool.namespace}__${tool.name}`, tool]
      }),
  )

const plainItem = (item) => {
  if (item.tools) return []
  if (item.type === 'custom_tool_call') return { ...item, type: 'function_call' }
  if (item.type.endsWith('_call_output')) {
    const output = Array.isArray(item.output)
      ? item.output.map((it) => it.text).join('')
      : item.output
    return { ...item, type: 'function_call_output', output }
  }
  if (item.type !== 'agent_message') return item
  return {
    role: 'user',
    content: item.content.map((it) => it.text ?? it.encrypted_content).join(''),
  }
}

/** A call of a tool that the request did not list stays as it is, and Codex refuses it. */
const restoreCall = (tools, call) => {
  const tool = tools.get(call.name)
  if (!tool) return call
  const named = { ...call, name: tool.name, namespace: tool.namespace }
  if (tool.type !== 'custom') return named
  return { ...named, type: 'custom_tool_call', input: JSON.parse(call.arguments || '""') }
}

/** Gives a request's `body` as the mock reads it, and a function to `restore` the mock's reply. */
export const translateForCodex = (body) => {
  const request = JSON.parse(body)
  const tools = toolsOf(request)
  const restore = (_, value) =>
    value?.type === 'function_call' ? restoreCall(tools, value) : value
  return {
    body: JSON.stringify({
      ...request,
      input: request.input.flatMap(plainItem),
      tools: [...tools.keys()].map((name) => ({ type: 'function', name })),
    }),
    restore: (events) =>
      events.replace(
        /^data: (\{.*)$/gm,
        (_, json) => `data: ${JSON.stringify(JSON.parse(json, restore))}`,
      ),
  }
}
