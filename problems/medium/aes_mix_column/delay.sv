// A pipeline with one XOR between flops. The inverse is the forward step plus 4 * (s[i] + s[i+2])
// and 8 times the sum of all bytes, which are doubled a stage at a time. It takes many flops.
module aes_mix_column (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] column,
  input  logic        inverse,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] mixed
);
  function automatic logic [7:0] twice(input logic [7:0] b);
    twice = {b[6:0], 1'b0} ^ (8'h1b & {8{b[7]}});
  endfunction

  localparam int STAGES = 4;
  // The whole pipeline stops while a result waits. A reset clears the output's valid flag, which
  // restarts the clock, and the others a cycle later. That keeps it out of the clock gate's enable.
  logic [STAGES-2:0] full;
  logic running_q;
  assign in_ready = out_ready || !out_valid;
  logic step_en, step_clk;
  always_latch if (!clk) step_en = in_ready;
  assign step_clk = clk & step_en;
  always_ff @(posedge clk) begin
    running_q <= !rst;
    out_valid <= !rst && (running_q && full[STAGES-2] || out_valid && !out_ready);
  end
  always_ff @(posedge step_clk) full <= {full[STAGES-3:0] & {STAGES - 2{running_q}}, in_valid};

  logic [31:0] pairs, others_q, doubled_q,
        forward2_q, forward3_q, partial_q;
  logic [15:0] across1_q, across2_q, across4_q;
  logic [7:0]  total1_q, total2_q, total4_q, total8_q;
  logic        inverse_q;
  assign pairs = column ^ {column[23:0], column[31:24]};
  assign mixed = partial_q ^ {4{total8_q}};

  always_ff @(posedge step_clk) begin
    others_q <= {column[23:0], column[31:24]} ^ {pairs[15:0], pairs[31:16]};
    for (int i = 0; i < 4; i++) doubled_q[8*i+:8] <= twice(pairs[8*i+:8]);
    across1_q <= (column[31:16] ^ column[15:0]) & {16{inverse}};
    total1_q  <= pairs[31:24] ^ pairs[15:8];
    inverse_q <= inverse;

    forward2_q <= others_q ^ doubled_q;
    across2_q  <= {twice(across1_q[15:8]), twice(across1_q[7:0])};
    total2_q   <= twice(total1_q) & {8{inverse_q}};

    forward3_q <= forward2_q;
    across4_q  <= {twice(across2_q[15:8]), twice(across2_q[7:0])};
    total4_q   <= twice(total2_q);

    partial_q <= forward3_q ^ {2{across4_q}};
    total8_q  <= twice(total4_q);
  end
endmodule
