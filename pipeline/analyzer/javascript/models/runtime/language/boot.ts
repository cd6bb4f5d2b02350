// Completes the built-ins before a package's own code runs.
import { install, iteratorPrototype } from "passport:host";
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
