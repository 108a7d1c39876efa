// What Emscripten writes. build_page.py tells the bundler where it is.
declare module "compiled-engine" {
  export default function createModule(settings: {
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): object;
  }): Promise<import("./engine").EngineModule>;
}
