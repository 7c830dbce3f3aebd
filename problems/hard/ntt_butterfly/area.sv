// One modular adder and one register do everything, in two steps for each bit of the twiddle
// factor. The register ends as `y`, and the adder then gives `x`, which forwards is 2a - y.
module ntt_butterfly (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic       inverse,
  input  logic [6:0] a,
  input  logic [6:0] b,
  input  logic [6:0] twiddle,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [6:0] x,
  output logic [6:0] y
);
  localparam int N = 9;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] & q[i] | (p[i] ^ q[i]) & carry;
    end
  endfunction

  // Steps 0 to 13 double y and take b away, then add a, as the twiddle's bits say. Forwards, a is
  // added only in the last. Step 14 halves y for the inverse. Step 0 ignores the old y.
  logic [8:0] sum, mended;
  logic [7:0] left, right;
  logic [6:0] y_q;
  logic [3:0] step_q;
  logic       first, ending, picked, minus_b, plus_a, minus_y, halve, mend, lower;
  assign ending = &step_q[3:1];
  assign out_valid = ending && step_q[0];
  assign in_ready = out_valid && out_ready;
  assign first = step_q[3:1] == 3'd0;

  assign picked = 1'({twiddle, 1'b0} >> ~step_q[3:1]);
  assign minus_b = picked && !step_q[0];
  assign plus_a = step_q[0] && (inverse ? picked || ending : &step_q[3:2] && !step_q[1]);
  assign minus_y = out_valid && !inverse;
  assign halve = ending && inverse;

  assign left = {y_q, 1'b0} & {8{!first && !ending && !step_q[0]}} |
      8'(y_q) & {8{ending != step_q[0]}} | {a, 1'b0} & {8{minus_y}} |
      8'(b) & {8{out_valid && inverse}};
  assign right = ~8'(b) & {8{minus_b}} | 8'(a) & {8{plus_a}} | ~8'(y_q) & {8{minus_y}};
  assign sum = add(9'(left), {right[7], right}, right[7]);

  // Adding or taking away 113 brings the sum into range, or makes it even.
  assign lower = !sum[8] && (sum[7] || &sum[6:4] && |sum[3:0]);
  assign mend = halve ? sum[0] : sum[8] || lower;
  assign mended = add(sum, !mend ? 9'd0 : lower ? -9'd113 : 9'd113, 1'b0);
  assign x = halve ? mended[7:1] : mended[6:0];
  assign y = y_q;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  // The source holds `in_valid` until the result is taken, and lowers it in a reset.
  always_ff @(posedge step_clk) begin
    step_q <= !in_valid ? 4'd0 : step_q ^ {&step_q[2:0], &step_q[1:0], step_q[0], 1'b1};
    y_q    <= x;
  end
endmodule
