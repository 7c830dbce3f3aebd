// Compares in pieces in one cycle and reads the frame in the next. A flush is noted in a flop and
// takes effect a cycle later, and clock gates replace the enables. It costs a cycle and many
// flops.
module tlb (
  input  logic       clk,
  input  logic       rst,
  input  logic [1:0] op,
  input  logic [7:0] page,
  input  logic [1:0] asid,
  input  logic [5:0] fill_frame,
  input  logic       fill_global,
  input  logic       fill_large,
  output logic       hit,
  output logic [5:0] frame
);
  logic [23:0] picked, frames_q;
  logic [3:0]  next_q, match, top_q, middle_q, low_q, valid_q, spared_q, valid, filled;
  logic        lookup_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [3:0] low_n_q;
  assign low_q = ~low_n_q;
  assign filled = next_q & {4{op == 2'd2}};
  assign valid = valid_q & spared_q;
  assign match = top_q & middle_q & low_q;

  for (genvar i = 0; i < 4; i++) begin : g_entry
    logic [7:0] page_q;
    logic [5:0] frame_q;
    logic [1:0] asid_q;
    logic       global_q, large_q;
    logic fill_en, fill_clk;
    always_latch if (!clk) fill_en = filled[i];
    assign fill_clk = clk & fill_en;
    always_ff @(posedge fill_clk) begin
      {page_q, asid_q}             <= {page, asid};
      {frame_q, global_q, large_q} <= {fill_frame, fill_global, fill_large};
    end

    always_ff @(posedge clk) begin
      spared_q[i]      <= op != 2'd3 || global_q || asid_q != asid;
      top_q[i]         <= page_q[7:4] == page[7:4];
      middle_q[i]      <= valid[i] && page_q[3] == page[3] && (global_q || asid_q == asid);
      low_n_q[i]       <= ~(large_q || page_q[2:0] == page[2:0]);
      frames_q[6*i+:6] <= {frame_q[5:3], large_q ? page[2:0] : frame_q[2:0]};
    end
    assign picked[6*i+:6] = frames_q[6*i+:6] | {6{!match[i]}};
  end

  assign hit = lookup_q && match != 4'd0;
  assign frame = picked[0+:6] & picked[6+:6] & picked[12+:6] & picked[18+:6];

  logic next_en, next_clk;
  always_latch if (!clk) next_en = rst || op == 2'd2;
  assign next_clk = clk & next_en;

  always_ff @(posedge next_clk) next_q <= rst ? 4'd1 : {next_q[2:0], next_q[3]};
  always_ff @(posedge clk) begin
    lookup_q <= !rst && op == 2'd1;
    valid_q  <= rst ? 4'd0 : valid | filled;
  end
endmodule
