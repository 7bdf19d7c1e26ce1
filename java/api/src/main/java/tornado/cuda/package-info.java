/** Hand-written CUDA C++, PTX and cubins, called directly or as tasks beside generated ones. Not part of TornadoVM. */
package tornado.cuda;
