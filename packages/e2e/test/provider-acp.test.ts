import { essentials } from './support/conformance.js'

essentials('gemini').run()
essentials('opencode').run()
