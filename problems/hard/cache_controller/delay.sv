// Every line has its own comparator, update logic and clock gate, so nothing waits for the set to
// be selected. Transfers work from a one-hot copy of the line's number. Costs comparators and a
// read port.
module cache_controller (
  input  logic       clk,
  input  logic       rst,
  input  logic       request,
  input  logic [1:0] op,
  input  logic [4:0] address,
  input  logic [7:0] wdata,
  output logic       done,
  output logic [7:0] rdata,
  output logic       mem_valid,
  output logic       mem_write,
  output logic [4:0] mem_address,
  output logic [7:0] mem_wdata,
  input  logic       mem_ack,
  input  logic [7:0] mem_rdata
);
  logic [2:0] tag_q [8];
  logic [7:0] data_q [8];
  logic [7:0] valid_n_q, valid, dirty_q, victim_q, backing_q, filling_q, hits, start_back,
              start_fill, ends;

  // Stored inverted, which saves gates.
  assign valid = ~valid_n_q;

  // Nothing changes during a transfer until its last cycle, so the lookup goes on asking for it.

  for (genvar i = 0; i < 8; i++) begin : lines
    logic asked, replace, write, used, evict, filled, backed;

    assign filled = filling_q[i] && mem_ack;
    assign backed = backing_q[i] && mem_ack;

    assign hits[i] = valid[i] && tag_q[i] == address[4:2];
    assign asked   = request && address[1:0] == i / 2;
    assign replace = victim_q[i] && !hits[i] && !hits[i^1];
    logic claims;
    assign claims = (asked && op == 2'd1 && victim_q[i] && !dirty_q[i]) && !hits[i^1];
    assign write  = claims || ((asked && op == 2'd1) && hits[i]);
    assign used   = write || asked && op == 2'd0 && hits[i];
    assign evict  = asked && op == 2'd3 && !dirty_q[i] && hits[i];

    assign start_back[i] = asked && dirty_q[i] && (op[1] ? hits[i] : replace);
    assign start_fill[i] = asked && !dirty_q[i] && op == 2'd0 && replace;
    assign ends[i]       = asked && (op[1]
        ? !(dirty_q[i] && hits[i]) && !(dirty_q[i^1] && hits[i^1])
        : hits[i] || op[0] && victim_q[i] && !dirty_q[i]);

    logic [7:0] byte_q;
    logic [2:0] name_q;
    logic line_en_l, line_clk;
    always_latch if (!clk) line_en_l = write || filled;
    assign line_clk = clk & line_en_l;
    always_ff @(posedge line_clk) {name_q, byte_q} <= {address[4:2], op[0] ? wdata : mem_rdata};
    assign tag_q[i]  = name_q;
    assign data_q[i] = byte_q;
    always_ff @(posedge clk) begin
      valid_n_q[i] <= ~(!rst && (claims || filled || (valid[i] && !evict)));
      dirty_q[i]   <= !rst && (write || (dirty_q[i] && !backed));
      backing_q[i] <= !rst && start_back[i] && !backed;
      filling_q[i] <= !rst && start_fill[i] && !filled;
    end
  end

  // An evicted line becomes the victim, so the choice needs no look at the valid bits.
  for (genvar s = 0; s < 4; s++) begin : sets
    logic older_q;

    assign victim_q[2*s+:2] = {older_q, !older_q};
    always_ff @(posedge clk)
      older_q <= !rst && (lines[2*s].used || lines[2*s+1].evict
          || older_q && !lines[2*s+1].used && !lines[2*s].evict);
  end

  assign done      = ends != '0;
  assign mem_valid = backing_q != '0 || filling_q != '0;
  assign mem_write = backing_q != '0;

  always @* begin
    mem_address = {filling_q != '0 ? address[4:2] : 3'd0, address[1:0]};
    mem_wdata   = '0;
    rdata       = '0;
    for (int i = 0; i < 8; i++) begin
      mem_address[4:2] |= {3{backing_q[i]}} & tag_q[i];
      mem_wdata        |= {8{backing_q[i]}} & data_q[i];
      rdata            |= {8{hits[i] && address[1:0] == i / 2}} & data_q[i];
    end
  end
  endmodule
