// Adds two bits a cycle, picked from the word that the source holds, in whatever order the step
// register takes. The last sum goes straight to the output. A word takes 16 cycles.
module popcount (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] word,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [5:0]  count
);
  // A shift register that visits all 16 states. It inverts as it shifts, so clearing is a NOR.
  function automatic logic [3:0] next(input logic [3:0] state);
    next = {~state[2:0], state[3] ~^ (state[2] || (state[1] && !state[0]))};
  endfunction

  // bits[index], as two levels of products of sums, which need the smallest gates.
  function automatic logic pick(input logic [15:0] bits, input logic [3:0] index);
    logic [3:0] others, groups;
    others = ~(4'd1 << index[1:0]);
    for (int i = 0; i < 4; i++) groups[i] = &(bits[4*i+:4] | others);
    pick = &(groups | ~(4'd1 << index[3:2]));
  endfunction

  logic [4:0] count_q;
  logic [3:0] step_q;
  logic       low, high, carry, clear;

  assign out_valid = step_q == 4'b0111;
  assign in_ready  = out_valid && out_ready;
  assign clear     = out_valid || !in_valid;
  assign low       = pick(word[15:0], step_q);
  assign high      = pick(word[31:16], step_q);

  always @* begin
    count[0] = count_q[0] ^ (low ^ high);
    carry    = (low || high) && (low == high || count_q[0]);
    for (int i = 1; i < 5; i++) begin
      count[i] = count_q[i] ^ carry;
      carry    = count_q[i] && carry;
    end
    count[5] = carry;
  end

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    step_q  <= clear ? 4'd0 : next(step_q);
    count_q <= clear ? 5'd0 : count[4:0];
  end
endmodule
