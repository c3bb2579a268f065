// The part of the domain that knows no feature. It is all that the engine may import.
export * from './stream/refusal.js'
export * from './stream/stream.js'
