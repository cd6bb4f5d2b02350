// Completes the built-ins before a package's own code runs.
import { install, iteratorPrototype, promisePrototype } from "passport:host";
import { arrayMethods, arrayStatics } from "./arrays.ts";
import { collectionMethods, iteratorMethods, setMethods } from "./collections.ts";
import { objectMethods, objectStatics } from "./objects.ts";
import { ModelPromise } from "./promise.ts";
import { regExpMethods, stringMethods, stringStatics } from "./strings.ts";

install(Array.prototype, arrayMethods);
install(Array, arrayStatics);
install(Object.prototype, objectMethods);
install(Object, objectStatics);
install(String.prototype, stringMethods);
install(String, stringStatics);
install(RegExp.prototype, regExpMethods);
install(Map.prototype, collectionMethods);
install(Set.prototype, collectionMethods);
install(Set.prototype, setMethods);
install(iteratorPrototype, arrayMethods);
install(iteratorPrototype, iteratorMethods);

// The promises of async functions are made in Rust, on a prototype that exists before this class does.
install(promisePrototype, ModelPromise.prototype);
Object.defineProperty(ModelPromise, "prototype", { value: promisePrototype });
install(globalThis, { Promise: ModelPromise });
