// A bit a cycle, picked from the inputs that the source holds. The mask gates the clock of a shift
// register, which is cleared over two cycles, so that every other flop needs no gate. A word takes
// 18 cycles.
module bit_gather (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] word,
  input  logic [15:0] mask,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] gathered
);
  // A shift register that visits all 16 states. It inverts as it shifts, so clearing is a NOR.
  function automatic logic [3:0] next(input logic [3:0] state);
    next = {~state[2:0], state[3] ~^ (state[2] || (state[1] && !state[0]))};
  endfunction

  // Puts each bit where the step that needs it will look, and picks one.
  function automatic logic pick(input logic [15:0] word, input logic [3:0] step);
    logic [15:0] bits;
    logic [7:0]  others;
    logic [3:0]  order;
    order = 4'd0;
    bits  = 16'd0;
    for (int i = 15; i >= 0; i--) begin
      order = next(order);
      bits  = bits | 16'(word[i]) << order;
    end
    others = ~(8'd1 << step[2:0]);
    pick   = (step[3] || &(bits[7:0] | others)) && (!step[3] || &(bits[15:8] | others));
  endfunction

  logic [3:0] step_q;
  logic       running_q, shifting, stalled;

  assign out_valid = !running_q && step_q[3];
  assign in_ready  = out_valid && out_ready;
  assign shifting  = running_q && in_valid;
  assign stalled   = in_valid && out_valid && !out_ready;

  // Both enables settle while the clock is high, so an OR gate can stop it without a glitch.
  logic step_clk, shift_clk;
  assign step_clk  = clk || stalled;
  assign shift_clk = step_clk || (shifting && !pick(mask, step_q));

  always_ff @(posedge step_clk) begin
    running_q <= in_valid && running_q != (step_q == 4'd0);
    step_q    <= in_valid && !out_valid ? next(step_q) : 4'd0;
  end

  always_ff @(posedge shift_clk) begin
    gathered <= {gathered[14:0], pick(word, step_q)} & {8{1'b1, shifting}};
  end
endmodule
