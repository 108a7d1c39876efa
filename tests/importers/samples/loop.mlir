#weights = loc("w")
module @sample {
  func.func public @main(%w: tensor<4xf32> {mhlo.sharding = "{replicated}"} loc(#weights), %n: tensor<i32>) -> tensor<4xf32> {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %r:2 = stablehlo.while(%i = %zero, %x = %w) : tensor<i32>, tensor<4xf32>
    cond {
      %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %y = func.call @"st\C3\A9p"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      stablehlo.return %i, %y : tensor<i32>, tensor<4xf32>
    }
    %a = "made.up"(%r#1) <{mode = #made<mode fast>}> {level = 3 : i64} : (tensor<4xf32>) -> !made.thing<[4], f32> loc(#loc1)
    %b = made.other %a, dims = [0] x [1] : !made.thing<[4], f32> -> tensor<4xf32> loc(#loc1)
    %c = stablehlo.negate %b : tensor<4xf32> loc("jit(f)/neg")
    return %c : tensor<4xf32>
  }
  func.func private @"st\C3\A9p"(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %t = stablehlo.tanh %arg0 : tensor<4xf32>
    return %t : tensor<4xf32>
  }
}
#loc0 = loc("model.py":7:2 to :9)
#loc1 = loc("jit(f)/head/op"(#loc0))
