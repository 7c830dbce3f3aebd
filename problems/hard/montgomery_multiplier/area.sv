// One ripple adder takes turns to add `b` and to subtract the modulus. The total is inverted in
// every cycle, which makes the subtraction an addition, as is the last correction. Two cycles a
// bit.
module montgomery_multiplier (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] a,
  input  logic [7:0] b,
  input  logic [7:0] modulus,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] product
);
  logic [9:0] addend, total, total_q;
  logic [4:0] step, step_d;
  logic       clear, add_b, add_modulus, carry, keep, halve;

  // Stored inverted, which saves gates.
  logic [4:0] step_n_q;

  assign step = ~step_n_q;

  assign out_valid = step[4];
  assign in_ready  = out_valid && out_ready;
  assign clear     = out_valid || !in_valid;
  assign keep      = !clear && !step[0];
  assign halve     = !clear && step[0];

  // The total is signed, and ends above -modulus. In odd steps `total_q` holds its inverse.
  assign add_b       = !step[0] && !out_valid && a[step[3:1]];
  assign add_modulus = (step[0] && !total_q[0]) || (out_valid && total_q[9]);

  assign addend = (10'(b) & {10{add_b}}) | (10'({modulus[7:1], 1'b1}) & {10{add_modulus}});

  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 10; i++) begin
      total[i] = total_q[i] ^ carry ^ addend[i];
      carry    = (total_q[i] && carry) || (addend[i] && total_q[i] != carry);
    end
  end

  assign product = total[7:0];
  assign step_d  = {&step[3:0], step[3:0] ^ {&step[2:0], &step[1:0], step[0], 1'b1}};

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    step_n_q <= ~(clear ? 5'd0 : step_d);
    total_q  <= (~total & {10{keep}}) | (~{total[9], total[9:1]} & {10{halve}});
  end
endmodule
