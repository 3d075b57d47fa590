open Torch_core

module Cuda = struct
  let is_available () = false
end

module Tensor = struct
  type t

  external call : string -> t array -> int array -> t = "binding_call"
  external describe : t -> int array = "binding_describe"
  external of_bigarray : (_, _, Bigarray.c_layout) Bigarray.Genarray.t -> t = "binding_of_bigarray"
  external to_float1_exn : t -> float array = "binding_to_floats"

  let call name tensors numbers = call name (Array.of_list tensors) (Array.of_list numbers)
  let unary name x = call name [ x ] []
  let binary name a b = call name [ a; b ] []
  let kind x = List.nth Kind.all (describe x).(0)
  let shape x = List.tl (Array.to_list (describe x))
  let device (_ : t) = Device.Cpu
  let to_device ?device x = if device = Some (Device.Cuda 0) then unary "cuda" x else x
  let to_type x ~type_ = call "to" [ x ] [ Kind.packed_to_int type_ ]
  let clone = unary "clone"
  let detach = unary "detach"
  let contiguous = unary "contiguous"
  let exp = unary "exp"
  let sqrt = unary "sqrt"
  let tanh = unary "tanh"
  let relu = unary "relu"
  let sum = unary "sum"
  let mean = unary "mean"
  let maximum = unary "max"
  let minimum = unary "min"
  let grad = unary "grad"
  let backward x = ignore (unary "backward" x)
  let add = binary "add"
  let sub = binary "sub"
  let mul = binary "mul"
  let div = binary "div"
  let matmul = binary "matmul"
  let set_requires_grad x ~r = call "requires_grad" [ x ] [ Bool.to_int r ]
  let reshape x ~shape = call "reshape" [ x ] shape
  let narrow x ~dim ~start ~length = call "narrow" [ x ] [ dim; start; length ]
  let transpose x ~dim0 ~dim1 = call "transpose" [ x ] [ dim0; dim1 ]
  let softmax x ~dim ~dtype = call "softmax" [ to_type x ~type_:dtype ] [ dim ]
  let reduce name x dims keepdim = call name [ x ] (Bool.to_int keepdim :: dims)
  let sum_dim_intlist x ~dim ~keepdim ~dtype = reduce "sum_dim" (to_type x ~type_:dtype) (Option.get dim) keepdim
  let mean_dim x ~dim ~keepdim ~dtype = reduce "mean_dim" (to_type x ~type_:dtype) (Option.get dim) keepdim
  let amax x ~dim ~keepdim = reduce "amax" x dim keepdim
  let amin x ~dim ~keepdim = reduce "amin" x dim keepdim

  (* An optional dimension crosses into C as a number, and a flag that says that it is absent. *)
  let with_flag = function Some dim -> [ dim; 0 ] | None -> [ 0; 1 ]
  let argmax ?dim ?(keepdim = false) x = reduce "argmax" x (with_flag dim) keepdim
  let argmin x ~dim ~keepdim = reduce "argmin" x (with_flag dim) keepdim
  let cross_entropy_for_logits x ~targets = binary "cross_entropy" x targets
  let pair (first, second) = [ first; second ]
  let conv2d ?(padding = 0, 0) x w bias ~stride = call "conv2d" (x :: w :: Option.to_list bias) (pair stride @ pair padding)
  let max_pool2d x ~ksize = call "max_pool2d" [ x ] (pair ksize)
  let avg_pool2d x ~ksize = call "avg_pool2d" [ x ] (pair ksize)
end
