// A pipeline with one XOR between flops. The inverse is the forward step plus 4 * (s[i] + s[i+2])
// and 8 times the sum of all bytes. It takes many flops.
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
  // The flag is kept in both senses, so that one copy drives the clock gate alone.
  logic [STAGES-2:0] full;
  logic              running_q, empty_q, waiting_q, waiting_d;

  assign out_valid = !empty_q;
  assign in_ready  = out_ready || !out_valid;
  assign waiting_d = !rst && (running_q && full[STAGES-2] || out_valid && !out_ready);

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = out_ready || !waiting_q;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge clk) {running_q, waiting_q, empty_q} <= {!rst, waiting_d, !waiting_d};
  always_ff @(posedge step_clk) full <= {full[STAGES-3:0] & {STAGES - 2{running_q}}, in_valid};

  logic [31:0] next, pairs, next_q, pairs_q, others_q, doubled_q, forward_q, partial_q;
  logic [15:0] across, across1_q, across2_q, across4_q;
  logic [8:0]  terms_q;
  logic [7:0]  total1_q, total8_q;
  // Doubling loads a byte's top bit with three XORs, so it gets an inverted copy of that bit.
  logic [3:0]  pairs_top_n_q;
  logic [1:0]  across_top_n_q;

  assign next   = {column[23:0], column[31:24]};
  assign pairs  = column ^ next;
  assign across = (column[31:16] ^ column[15:0]) & {16{inverse}};
  assign mixed  = partial_q ^ {4{total8_q}};

  always_ff @(posedge step_clk) begin
    {next_q, pairs_q, across1_q} <= {next, pairs, across};
    pairs_top_n_q  <= ~{pairs[31], pairs[23], pairs[15], pairs[7]};
    across_top_n_q <= ~{across[15], across[7]};

    others_q <= next_q ^ {pairs_q[15:0], pairs_q[31:16]};
    total1_q <= across1_q[15:8] ^ across1_q[7:0];
    for (int i = 0; i < 4; i++) doubled_q[8*i+:8] <= twice({!pairs_top_n_q[i], pairs_q[8*i+:7]});
    for (int i = 0; i < 2; i++) across2_q[8*i+:8] <= twice({!across_top_n_q[i], across1_q[8*i+:7]});

    // A bit of 8 times the sum has up to three terms, which take two stages.
    forward_q <= others_q ^ doubled_q;
    across4_q <= {twice(across2_q[15:8]), twice(across2_q[7:0])};
    terms_q   <= {total1_q[7], total1_q[4], total1_q[3] ^ total1_q[7], total1_q[2:1],
                  total1_q[0] ^ total1_q[5], total1_q[7:6] ^ total1_q[6:5], total1_q[5]};

    partial_q <= forward_q ^ {2{across4_q}};
    total8_q  <= terms_q[7:0] ^ {2'd0, terms_q[2:1], terms_q[8], 3'd0};
  end
endmodule
