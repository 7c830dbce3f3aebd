// Unrolled, with ripple adders. Rows of latches part the steps and open in turn, once for each
// input, so that glitches don't pile up. The source holds the inputs.
module cordic_rotator (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic              vectoring,
  input  logic signed [7:0] x,
  input  logic signed [7:0] y,
  input  logic signed [7:0] z,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [9:0] x_out,
  output logic signed [9:0] y_out,
  output logic signed [7:0] z_out
);
  localparam logic [47:0] Angles = {8'd1, 8'd3, 8'd5, 8'd10, 8'd19, 8'd32};

  // Adds or subtracts. The choice affects only the carries.
  function automatic logic [9:0] add(input logic [9:0] p, q, input logic minus);
    logic carry;
    carry = 1'b0;
    for (int i = 0; i < 10; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry  = p[i] ^ q[i] ^ minus ? carry : q[i];
    end
  endfunction

  function automatic logic [9:0] negate(input logic [9:0] p, input logic minus);
    for (int i = 0; i < 10; i++) negate[i] = p[i] ^ (minus && (p & ~(10'h3ff << i)) != 10'd0);
  endfunction

  logic signed [7:0] x_held, y_held, z_held;
  logic [1:0]        turn_q;
  logic              vectoring_held, flip, busy_clk, turn_clk;

  assign {vectoring_held, x_held, y_held, z_held} = {vectoring, x, y, z} & {25{in_valid}};

  assign flip      = vectoring_held ? x_held[7] : z_held[7] ^ z_held[6];
  assign out_valid = in_valid && turn_q == 2'd2;
  assign in_ready  = out_valid && out_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  assign busy_clk = clk || !(rst || in_valid);
  assign turn_clk = busy_clk || (!rst && out_valid && !out_ready);

  always_ff @(posedge turn_clk) turn_q <= rst || out_valid ? 2'd0 : turn_q + 2'd1;

  for (genvar i = 0; i < 6; i++) begin : g_step
    logic signed [9:0] x_in, y_in, x_new, y_new;

    logic [7:0]        z_in, z_new;
    logic              mode, left;

    if (i == 0) begin : g_half_turn
      assign {mode, x_in, y_in} = {vectoring_held, negate(10'(x_held), flip),
                                   negate(10'(y_held), flip)};
      assign z_in = {z_held[7] ^ flip, z_held[6:0]};
    end else begin : g_latches
      // Odd rows open in the second half of a cycle, and even ones in the first half of the next.
      logic due, due_l, open;

      assign due = turn_q == 2'((i - 1) / 2);
      always_latch if (!busy_clk) due_l = due;
      assign open = i % 2 == 1 ? !busy_clk && due : busy_clk && due_l;

      always_latch if (open) begin
        {mode, x_in} = {g_step[i-1].mode, g_step[i-1].x_new};
        {y_in, z_in} = {g_step[i-1].y_new, g_step[i-1].z_new};
      end
    end

    assign left  = mode ? y_in[9] : !z_in[7];
    assign x_new = add(x_in, y_in >>> i, left);
    assign y_new = add(y_in, x_in >>> i, !left);
    assign z_new = 8'(add(10'(z_in), 10'(Angles[8*i+:8]), left));
  end

  assign {x_out, y_out, z_out} = {g_step[5].x_new, g_step[5].y_new, g_step[5].z_new};
endmodule
