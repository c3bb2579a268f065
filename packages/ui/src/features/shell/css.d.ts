// A view that is loaded on demand imports its own CSS.
declare module '*.css'
