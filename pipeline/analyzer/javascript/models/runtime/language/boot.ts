// Completes the built-ins before a package's own code runs.
import { install, iteratorPrototype, unmodelledUse } from "passport:host";
import { arrayMethods, arrayStatics } from "./arrays.ts";
import { iteratorMethods, setMethods } from "./collections.ts";
import { objectMethods, objectStatics } from "./objects.ts";
import { promiseMethods, promiseStatics } from "./promises.ts";
import { regExpMethods, stringMethods, stringStatics } from "./strings.ts";

install(Array.prototype, arrayMethods);
install(Array, arrayStatics);
install(Object.prototype, objectMethods);
install(Object, objectStatics);
install(String.prototype, stringMethods);
install(String, stringStatics);
install(RegExp.prototype, regExpMethods);
install(Set.prototype, setMethods);
install(iteratorPrototype, iteratorMethods);
install(Promise.prototype, promiseMethods);
install(Promise, promiseStatics);

// These throw for strict functions.
for (const name of ["arguments", "caller"]) {
  const use = (): unknown => unmodelledUse(`a function's \`${name}\``, []);
  Object.defineProperty(Function.prototype, name, { get: use, set: use, configurable: true });
}
