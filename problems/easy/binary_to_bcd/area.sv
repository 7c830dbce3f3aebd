// Doubles the decimal number and adds a bit in each cycle, picked from the input that the source
// holds. The last doubling goes straight to the output. A number takes 16 cycles.
module binary_to_bcd (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] binary,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [19:0] bcd
);
  // Adds 3 to a digit from 5 to 9. The codes above 9 never occur.
  function automatic logic [3:0] adjust(input logic [3:0] d);
    adjust[3] = d[3] | (d[2] & (d[1] | d[0]));
    adjust[0] = ~(d[0] & adjust[3]) & (d[0] | adjust[3]);
    adjust[2] = (d[3] & d[0]) | (d[2] & ~(d[1] | d[0]));
    adjust[1] = (d[1] | d[3]) & ~adjust[2] & (~d[2] | d[0]);
  endfunction

  // A shift register that visits all 16 states. It inverts as it shifts, so clearing is a NOR.
  function automatic logic [3:0] next(input logic [3:0] state);
    next = {~state[2:0], state[3] ~^ (state[2] || (state[1] && !state[0]))};
  endfunction

  // Only these bits are cleared. They are stored inverted, so that it takes one small gate.
  localparam logic [17:0] Cleared = 18'h0ecff;

  logic [17:0] stored_q, half;
  logic [15:0] bits;
  logic [3:0]  step_q, order;
  logic        picked, clear;

  // Puts each bit where the step that needs it will look.
  always @* begin
    order = 4'd0;
    bits  = 16'd0;
    for (int i = 15; i >= 0; i--) begin
      bits  = bits | 16'(binary[i]) << order;
      order = next(order);
    end
  end

  assign half   = stored_q ^ Cleared;
  assign picked = bits[step_q];
  assign bcd    = {1'b0, half[17:16], adjust(half[15:12]), adjust(half[11:8]),
                   adjust(half[7:4]), adjust(half[3:0]), picked};

  assign out_valid = step_q == 4'b0111;
  assign in_ready  = out_valid && out_ready;
  assign clear     = out_valid || !in_valid;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (out_valid && in_valid && !in_ready);

  // The upper digits are cleared in steps 4 and 5, before they are needed. Zeros push out the rest.
  logic early;
  assign early = step_q[3:1] == 3'b010;

  always_ff @(posedge step_clk) begin
    step_q   <= clear ? 4'd0 : next(step_q);
    stored_q <= (bcd[17:0] & ~(Cleared & {{10{early}}, {8{clear}}})) ^ Cleared;
  end
endmodule
