// A model server on loopback that follows a script, for the real agent programs to talk to.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { text as readText } from 'node:stream/consumers'
import { translateForCodex } from './codex-dialect.js'
import { programsFolder } from './programs.js'

const { LLMock } = createRequire(join(programsFolder, 'package.json'))('@copilotkit/aimock')

/** Every scripted reply reports this usage. */
export const TOKENS = { input: 100, output: 20 }

const usage = {
  prompt_tokens: TOKENS.input,
  input_tokens: TOKENS.input,
  promptTokenCount: TOKENS.input,
  completion_tokens: TOKENS.output,
  output_tokens: TOKENS.output,
  candidatesTokenCount: TOKENS.output,
}

export const say = (content) => () => ({ content, usage })

export const call = (name, args) => () => ({
  toolCalls: [{ name, arguments: JSON.stringify(args) }],
  usage,
})

/** Calls one of Baton's tools by whatever name this program gives it. */
export const baton = (tool, args) => (request) => {
  const listed = request.tools.find((name) => new RegExp(`baton_+${tool}$`).test(name))
  return call(listed ?? `mcp__baton__${tool}`, args)()
}

/** `reply`, with some thinking before it. */
export const think = (reasoning, reply) => (request) => ({ ...reply(request), reasoning })

export const refuse = (status, message, type) => () => ({ error: { message, type }, status })

export const hang = () => () => new Promise(() => {})

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n')

const summarise = (body) => ({
  model: body.model,
  tools: (body.tools ?? []).map((tool) => tool.function?.name),
  messages: body.messages.map((message) => ({ role: message.role, text: textOf(message) })),
})

/** The cue that occurs last in the conversation, and how many replies have followed it. */
const positionInScript = (script, messages) => {
  for (let at = messages.length - 1; at >= 0; at--) {
    if (messages[at].role !== 'user') continue
    const [cue] = Object.keys(script)
      .filter((key) => messages[at].text.includes(key))
      .sort((a, b) => messages[at].text.lastIndexOf(b) - messages[at].text.lastIndexOf(a))
    if (cue) return { cue, step: messages.slice(at).filter((m) => m.role === 'assistant').length }
  }
  return null
}

/**
 * `script` maps a cue, some text in a prompt, to the replies that follow it in order. Replies go by
 * content because programs also make requests of their own, for a title for instance.
 */
export const startModel = async (script) => {
  const requests = []
  const bodies = []
  const mock = new LLMock({ port: 0, host: '127.0.0.1', chunkSize: 8 })
  mock.on({ predicate: () => true }, (body) => {
    const request = summarise(body)
    const place = request.tools.length > 0 ? positionInScript(script, request.messages) : null
    if (!place) return { content: 'Nothing is scripted for this request.' }
    requests.push({ ...request, ...place })
    const replies = script[place.cue]
    return replies[Math.min(place.step, replies.length - 1)](request)
  })
  const upstream = await mock.start()

  const proxy = createServer(async (request, response) => {
    const gone = new AbortController()
    response.once('close', () => gone.abort())
    try {
      const body = await readText(request)
      bodies.push(body)
      const codex = request.url.endsWith('/responses') && translateForCodex(body)
      const reply = await fetch(upstream + request.url, {
        method: request.method,
        headers: { 'content-type': 'application/json' },
        body: codex ? codex.body : body || undefined,
        signal: gone.signal,
      })
      const text = await reply.text()
      response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' })
      response.end(codex ? codex.restore(text) : text)
    } catch {
      response.destroy()
    }
  }).listen(0, '127.0.0.1')
  await once(proxy, 'listening')

  return {
    url: `http://127.0.0.1:${proxy.address().port}`,
    /** The scripted requests, as `{ cue, step, model, tools, messages }`. */
    requests,
    /** Every request's body, as the program sent it. */
    bodies,
    stop: () => {
      proxy.close().closeAllConnections()
      void mock.stop()
    },
  }
}
