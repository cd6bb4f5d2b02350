"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.sum = exports.Shape = void 0;
var data = require("./data.json");
function Shape(name) { this.name = name; }
Shape.prototype.describe = function () { return this.name + " of " + data.unit; };
function Square() { Shape.call(this, "square"); }
require("util").inherits(Square, Shape);
exports.Shape = Square;
exports.sum = function () { var total = 0; for (var i = 0; i < arguments.length; i++) total += arguments[i]; return total; };
exports.later = function () {
  return drive(function* () { try { yield Promise.reject(new Error("no")); } catch (error) { return (yield Promise.resolve(2)) + error.message; } });
};
function drive(start) {
  const steps = start();
  return new Promise((resolve) => {
    const step = (state) => state.done ? resolve(state.value) : Promise.resolve(state.value).then((v) => step(steps.next(v)), (e) => step(steps.throw(e)));
    step(steps.next());
  });
}
