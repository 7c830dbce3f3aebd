// The entries are latches, and the few flops are clocked only by fills and flushes. Inputs are
// held still unless they are needed, and only a fill's page reaches the latches. That costs area.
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
  logic [27:0] picked;
  logic [7:0]  key, written_n, payload;
  logic [6:0]  found;
  logic [3:0]  match;
  logic [1:0]  next_q, space;

  assign {key, space} = op != 2'd0 ? {page, asid} : 10'd0;
  assign written_n    = op == 2'd2 ? ~page : 8'hff;
  assign payload      = op == 2'd2 ? {fill_frame, fill_global, fill_large} : 8'd0;

  // The enable changes only while the clock is high, so it needs no latch.
  logic change;
  assign change = !clk && (rst || op[1]);

  for (genvar i = 0; i < 4; i++) begin : g_entry
    logic [7:0] page_n_l;
    logic [5:0] frame_l;
    logic [1:0] asid_l;
    logic       global_l, large_l, valid_q, filled, open, same_space;

    assign filled = op == 2'd2 && next_q == 2'(i);
    assign open   = change && filled;

    always_latch begin
      if (open) {page_n_l, asid_l, frame_l, global_l, large_l} = {written_n, space, payload};
    end

    always_ff @(negedge change) begin
      valid_q <= !rst && (filled || (valid_q && !(op[0] && same_space && !global_l)));
    end

    assign same_space = asid_l == space;
    assign match[i]   = valid_q && (global_l || same_space)
                     && &(page_n_l[7:3] | key[7:3]) && !(|(page_n_l[7:3] & key[7:3]))
                     && (large_l || page_n_l[2:0] == ~key[2:0]);
    assign picked[7*i+:7] = {large_l, frame_l} & {7{match[i]}};
  end

  assign found = picked[0+:7] | picked[7+:7] | picked[14+:7] | picked[21+:7];
  assign hit   = op == 2'd1 && match != 4'd0;
  assign frame = {found[5:3], found[6] ? key[2:0] : found[2:0]};

  always_ff @(negedge change) begin
    if (rst) next_q <= 2'd0;
    else if (!op[0]) next_q <= {next_q[0], !next_q[1]};
  end
endmodule
